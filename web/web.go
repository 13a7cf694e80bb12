// Package web holds the page that proctor view serves and that an HTML export
// carries. The bundle in dist is built from src by scripts/web and committed,
// so that Go alone builds the product.
package web

import "embed"

// FS holds dist/index.html, dist/app.js and dist/app.css.
//
//go:embed dist/index.html dist/app.js dist/app.css
var FS embed.FS
