package cli

import (
	"context"
	"io"

	"github.com/proctor/proctor/internal/export"
	"github.com/proctor/proctor/internal/server"
	"github.com/proctor/proctor/web"
)

// exportHTML writes the page with a run in it. The page says what it lacks.
func exportHTML(ctx context.Context, w io.Writer, r *export.Run) error {
	return server.Export(ctx, w, web.FS, r.Store, r.Head.ID, server.ExportSize)
}
