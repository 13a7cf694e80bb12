package cli

import (
	"context"
	"io"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/web"
)

// exportHTML writes the page with a run in it. The page says what it lacks.
func exportHTML(ctx context.Context, w io.Writer, r *export.Run) error {
	return viewer.Export(ctx, w, web.FS, r.Store, r.Head.ID, viewer.ExportSize)
}
