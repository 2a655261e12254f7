package hub

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// MaxArchiveBytes bounds an artifact, and also the reports unpacked from it.
const MaxArchiveBytes = 64 << 20

// A Job is a part of a run of Actions.
type Job struct {
	ID               int64
	Run              int64 `json:"run_id"`
	Name, Conclusion string
	URL              string `json:"html_url"`
}

var timestamp = lazy.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z `)

// JobLog returns the end of a job's log, without the times that start its lines.
func (r *Repo) JobLog(ctx context.Context, job string) (string, error) {
	res, err := r.API.Do(ctx, rest.Request{Path: r.Path("actions", "jobs", job, "logs"), Limit: 2 * tracker.MaxLogBytes, Tail: true})
	if err != nil {
		return "", err
	}
	return Tail(string(timestamp.ReplaceAll(res.Body, nil)), tracker.MaxLogBytes), nil
}

// Tail returns at most the last limit bytes of a log, printable and with no secret.
func Tail(log string, limit int) string {
	log = plain.Mask(plain.Printable(log))
	return strings.ToValidUTF8(log[max(0, len(log)-limit):], "")
}

// reportsName matches the names of the artifacts that are worth downloading.
var reportsName = lazy.MustCompile(`(?i)test|junit|trx|report|result`)

// RunReports returns the test reports among a run's artifacts.
func (r *Repo) RunReports(ctx context.Context, run string) (map[string][]byte, error) {
	type artifact struct {
		ID      int64
		Name    string
		Size    int `json:"size_in_bytes"`
		Expired bool
	}
	artifacts, err := All[artifact](ctx, r, Listing{Path: r.Path("actions", "runs", run, "artifacts"), Field: "artifacts"})
	if err != nil {
		return nil, Optional(err)
	}
	// A job that ran again leaves a second artifact of the same name.
	latest := map[string]artifact{}
	for _, a := range artifacts {
		if !a.Expired && reportsName.MatchString(a.Name) && a.ID > latest[a.Name].ID {
			latest[a.Name] = a
		}
	}
	reports := map[string][]byte{}
	for name, a := range latest {
		if a.Size > MaxArchiveBytes {
			continue
		}
		res, err := r.API.Do(ctx, rest.Request{Path: r.Path("actions", "artifacts", a.ID, "zip"), Limit: MaxArchiveBytes})
		if err != nil {
			return nil, err
		}
		files, err := Unpack(res.Body, IsReport)
		if err != nil {
			return nil, fmt.Errorf("the artifact %s: %w", plain.Line(name), err)
		}
		for file, data := range files {
			reports[name+"/"+file] = data
		}
	}
	return reports, nil
}

// IsReport reports whether a file's name may be that of JUnit XML or TRX.
func IsReport(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".xml" || ext == ".trx"
}

// Unpack returns the wanted files of a zip archive.
func Unpack(archive []byte, wanted func(name string) bool) (map[string][]byte, error) {
	z, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	files, room := map[string][]byte{}, MaxArchiveBytes
	for _, f := range z.File {
		if !wanted(f.Name) {
			continue
		}
		content, err := f.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(content, int64(room)+1))
		if err := errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
		if room -= len(data); room < 0 {
			return nil, fmt.Errorf("it unpacks to over %d MB; upload only the test reports under that name", MaxArchiveBytes>>20)
		}
		files[f.Name] = data
	}
	return files, nil
}
