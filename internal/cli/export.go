package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/report/export"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/internal/viewer"
	"github.com/proctor/proctor/web"
)

// A format is an export format, with its file extension.
type format struct {
	name, ending string
	write        func(context.Context, io.Writer, *export.Run) error
}

// The first of the formats is the default.
var formats = []format{
	{"jsonl", ".jsonl", export.Lines},
	{"json", ".json", export.JSON},
	{"junit", ".xml", export.JUnit},
	{"markdown", ".md", export.Markdown},
	{"html", ".html", exportHTML},
}

func (a *App) exportCommand() *cobra.Command {
	var name, out string
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	c := &cobra.Command{
		Use:   "export [RUN]",
		Short: "Write a stored run as a file for other programs",
		Long:  "Write a run in one of several formats. `proctor import` reads jsonl back. RUN may be `last`, the default.",
		Example: `  proctor export last -o baseline.jsonl
  proctor export 7f3k2m9q --format markdown`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			i := slices.Index(names, name)
			if name == "" {
				i = max(0, slices.IndexFunc(formats, func(f format) bool { return strings.EqualFold(f.ending, filepath.Ext(out)) }))
			} else if i < 0 {
				return fmt.Errorf("unknown format %q; %s", name, suggest.Hint(name, names))
			}
			return a.export(c.Context(), append(args, store.Last)[0], formats[i], out)
		},
	}
	c.Flags().StringVar(&name, "format", "", "the `FORMAT`: "+strings.Join(names, ", ")+" (default: by the ending of --out, or "+names[0]+")")
	c.Flags().StringVarP(&out, "out", "o", "", "write to `FILE`, and not to standard output")
	completeFrom(c, "format", names...)
	return c
}

func (a *App) export(ctx context.Context, id string, f format, out string) error {
	db, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	r, err := a.openRun(ctx, db, id)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return f.write(ctx, w, r) }
	if cmp.Or(out, "-") == "-" {
		return outfile.Buffered(a.Stdout, write)
	}
	if err := a.checkOutput(out, f.ending); err != nil {
		return err
	}
	return outfile.Replace(out, write)
}

// exportHTML writes the viewer as one page with the run embedded. The page itself says what was left out.
func exportHTML(ctx context.Context, w io.Writer, r *export.Run) error {
	return viewer.Export(ctx, w, web.FS, r.Store, r.Head.ID, viewer.ExportSize)
}
