package lazy

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnExpressionIsCompiledOnFirstUseExceptInATest(t *testing.T) {
	args := os.Args
	t.Cleanup(func() { os.Args = args })

	os.Args = []string{"lazy.test"}
	assert.Panics(t, func() { MustCompile(`(`) })

	os.Args = []string{"lockflight"}
	faulty, sound := MustCompile(`(`), MustCompile(`a+`)
	assert.Panics(t, func() { faulty.MatchString("") })
	assert.Equal(t, "aa", sound.FindString("baab"))
	assert.Same(t, sound(), sound())
}
