package links

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

const (
	maxPicture = 5 << 20
	// pictureSide is the longest side, in pixels, that a frame is drawn at.
	pictureSide = 2000
)

// FigmaOptions say how to reach Figma.
type FigmaOptions struct {
	// Token needs the scope file_content:read. It is a personal access token,
	// unless OAuth is set.
	Token string
	OAuth bool
	// CacheDir keeps frames between processes, since some seats allow only a few
	// reads a month. Without it, they are kept in memory.
	CacheDir string
	// API is https://api.figma.com by default.
	API string

	// HTTP supplies the transport, and Sleep waits between attempts. Both have defaults.
	HTTP  *http.Client
	Sleep func(context.Context, time.Duration) error
}

// Figma returns a reader of the frames that figma.com links name: an outline of
// their layers and words, and a picture.
func Figma(o FigmaOptions) (tracker.Links, error) {
	base, err := serviceURL("Figma", cmp.Or(o.API, "https://api.figma.com"))
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(o.Token) == "" {
		return nil, errors.New("there is no Figma token; make one with the scope file_content:read")
	}
	const cure = "check that the Figma token is current, has the scope file_content:read, and may open the file"
	api := &rest.Client{Service: "Figma", Base: base.String(), HTTP: o.HTTP, Sleep: o.Sleep, BadToken: cure, Forbidden: cure, Authorize: rest.Token("X-Figma-Token", "", o.Token)}
	if o.OAuth {
		api.Authorize = rest.Token("Authorization", "Bearer ", o.Token)
	}
	return &figma{api: api, pictures: &rest.Client{Service: "Figma's picture store", HTTP: o.HTTP, Sleep: o.Sleep}, cache: cache{dir: o.CacheDir}}, nil
}

type figma struct {
	// pictures has no token.
	api, pictures *rest.Client
	cache         cache
}

var (
	filePath = lazy.MustCompile(`^/(?:design|file|proto|board)/([A-Za-z0-9]+)(?:/branch/([A-Za-z0-9]+))?(?:/|$)`)
	nodeID   = lazy.MustCompile(`^[IT]?\d+:\d+(?:;\d+:\d+)*$`)
)

func (f *figma) Read(ctx context.Context, address string) (tracker.Page, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "https" || strings.TrimPrefix(strings.ToLower(u.Host), "www.") != "figma.com" || !filePath.MatchString(u.Path) {
		return tracker.Page{}, errors.ErrUnsupported
	}
	keys := filePath.FindStringSubmatch(u.Path)
	file, id := cmp.Or(keys[2], keys[1]), strings.ReplaceAll(u.Query().Get("node-id"), "-", ":")
	if !nodeID.MatchString(id) {
		return tracker.Page{}, errors.New("the Figma link names no frame; select one, and use Copy link to selection")
	}
	page, err := f.cache.page(file+" "+id, func() (tracker.Page, error) { return f.frame(ctx, file, id) })
	page.URL = address
	return page, err
}

type node struct {
	Name, Type, Characters string
	Visible                *bool
	AbsoluteBoundingBox    struct{ Width, Height float64 }
	Children               []node
}

func (f *figma) frame(ctx context.Context, file, id string) (tracker.Page, error) {
	var reply struct {
		Name  string
		Nodes map[string]*struct{ Document node }
	}
	err := f.api.Get(ctx, "v1/files/"+file+"/nodes", url.Values{"ids": {id}}, &reply)
	if rest.Status(err) == http.StatusBadRequest || errors.Is(err, rest.ErrTooLarge) {
		err = fmt.Errorf("%w; link a smaller frame", err)
	}
	if err != nil {
		return tracker.Page{}, err
	}
	if reply.Nodes[id] == nil {
		return tracker.Page{}, fmt.Errorf("%w: the Figma file has no frame %s; copy its link again", tracker.ErrNotFound, id)
	}
	frame := reply.Nodes[id].Document
	page, outline := tracker.Page{Title: plain.Line(reply.Name + ": " + frame.Name)}, new(strings.Builder)
	if picture, err := f.picture(ctx, file, id, frame); err == nil {
		page.Images = []tracker.Image{picture}
	} else if ctx.Err() != nil {
		return tracker.Page{}, err
	} else {
		fmt.Fprintf(outline, "(No picture: %v.)\n\n", err)
	}
	frame.Visible = nil
	frame.outline(outline, 0)
	page.Text = bounded(outline.String())
	return page, nil
}

// outline lists the words and the named parts that show, and leaves out shapes.
func (n node) outline(b *strings.Builder, depth int) {
	if n.Visible != nil && !*n.Visible || b.Len() > tracker.MaxPageBytes {
		return
	}
	indent := strings.Repeat("  ", depth)
	if n.Characters != "" {
		fmt.Fprintf(b, "%s- %q\n", indent, n.Characters)
	} else if len(n.Children) > 0 || depth == 0 {
		fmt.Fprintf(b, "%s- %s (%s)\n", indent, plain.Line(n.Name), strings.ToLower(n.Type))
	}
	for _, child := range n.Children {
		child.outline(b, depth+1)
	}
}

func (f *figma) picture(ctx context.Context, file, id string, frame node) (tracker.Image, error) {
	scale := max(0.01, pictureSide/max(pictureSide, frame.AbsoluteBoundingBox.Width, frame.AbsoluteBoundingBox.Height))
	var reply struct{ Images map[string]string }
	if err := f.api.Get(ctx, "v1/images/"+file, url.Values{"ids": {id}, "format": {"png"}, "scale": {strconv.FormatFloat(scale, 'f', 2, 64)}}, &reply); err != nil {
		return tracker.Image{}, err
	}
	scheme, _, _ := strings.Cut(f.api.Base, "//")
	if !strings.HasPrefix(reply.Images[id], scheme+"//") {
		return tracker.Image{}, errors.New("the frame could not be drawn")
	}
	res, err := f.pictures.Do(ctx, rest.Request{Path: reply.Images[id], Header: http.Header{"Accept": {"image/png"}}, Limit: maxPicture})
	if err != nil {
		return tracker.Image{}, err
	}
	if http.DetectContentType(res.Body) != "image/png" {
		return tracker.Image{}, errors.New("what came is not a PNG")
	}
	return tracker.Image{MIME: "image/png", Data: res.Body}, nil
}
