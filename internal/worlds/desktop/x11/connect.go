package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/proctor/proctor/world"
)

// Silence the library's logger. It would print errors that it also returns.
func init() { xgb.Logger.SetOutput(io.Discard) }

const cookieKind = "MIT-MAGIC-COOKIE-1"

// A display is a connection to an X server.
type display struct {
	conn   *xgb.Conn
	socket net.Conn
	root   xproto.Window
}

var localDisplay = regexp.MustCompile(`^(?:unix)?:(\d+)(?:\.0)?$`)

// connect opens a local display. On a remote one, a window's pid would mean nothing.
func connect(ctx context.Context, name, authority string) (*display, error) {
	match := localDisplay.FindStringSubmatch(name)
	if match == nil {
		return nil, &world.Unavailable{Missing: "A display on this machine", Advice: fmt.Sprintf("DISPLAY is %q, so %s", name, usePrivate)}
	}
	// Try the abstract socket first, as apps do. The socket file may belong to another server, or
	// may have been removed by the last server with this number.
	path := "/tmp/.X11-unix/X" + match[1]
	socket, err := new(net.Dialer).DialContext(ctx, "unix", "@"+path)
	if err != nil {
		socket, err = new(net.Dialer).DialContext(ctx, "unix", path)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the display %s: %w", name, err)
	}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	d := &display{socket: socket}
	if d.conn, err = xgb.NewConnNet(&greeter{Conn: socket, cookie: cookieFor(match[1], authority)}); err != nil {
		socket.Close()
		return nil, fmt.Errorf("opening the display %s: %w", name, err)
	}
	d.root = xproto.Setup(d.conn).Roots[0].Root
	// The extensions' own Init functions write to tables that every connection
	// reads without a lock, which would crash trials that run side by side.
	for _, extension := range []string{"MIT-SCREEN-SAVER", "X-Resource", "XTEST"} {
		reply, err := xproto.QueryExtension(d.conn, uint16(len(extension)), extension).Reply()
		if err != nil || !reply.Present {
			d.close()
			return nil, fmt.Errorf("the display %s does not offer the extension %s", name, extension)
		}
		d.conn.Extensions[extension] = reply.MajorOpcode
	}
	// From outside a container, or through a relay, the server knows its clients
	// by other pids, and the app would never be seen to have the focus.
	if pid, err := d.owner(ctx, xproto.Window(xproto.Setup(d.conn).ResourceIdBase)); err != nil || pid != os.Getpid() {
		d.close()
		return nil, cmp.Or(err, error(&world.Unavailable{
			Missing: "A display that knows Proctor's processes",
			Advice:  fmt.Sprintf("%s is outside this container or behind a relay, so %s", name, usePrivate),
		}))
	}
	return d, nil
}

func (d *display) close() {
	d.socket.Close()
	d.conn.Close()
}

// cookieFor reads an Xauthority file, whose entries are a family and four
// counted strings. Without a cookie, the server may still admit its own user.
func cookieFor(number, authority string) []byte {
	const wild = 0xffff
	rest, _ := os.ReadFile(authority)
	hostname, _ := os.Hostname()
	for len(rest) > 2 {
		family := binary.BigEndian.Uint16(rest)
		rest = rest[2:]
		var fields [4]string
		for i := range fields {
			if len(rest) < 2 || len(rest) < 2+int(binary.BigEndian.Uint16(rest)) {
				return nil
			}
			end := 2 + int(binary.BigEndian.Uint16(rest))
			fields[i], rest = string(rest[2:end]), rest[end:]
		}
		if (family == wild || fields[0] == hostname) && (fields[1] == "" || fields[1] == number) && fields[2] == cookieKind {
			return []byte(fields[3])
		}
	}
	return nil
}

// A greeter replaces the library's first message with one that has our cookie.
// The library knows only the process's XAUTHORITY, and each trial has its own.
type greeter struct {
	net.Conn
	cookie  []byte
	greeted bool
}

func (g *greeter) Write(message []byte) (int, error) {
	if g.greeted {
		return g.Conn.Write(message)
	}
	g.greeted = true
	kind := cookieKind
	if g.cookie == nil {
		kind = ""
	}
	greeting := make([]byte, 12+xgb.Pad(len(kind))+xgb.Pad(len(g.cookie)))
	copy(greeting, message[:6]) // the byte order and the version
	xgb.Put16(greeting[6:], uint16(len(kind)))
	xgb.Put16(greeting[8:], uint16(len(g.cookie)))
	copy(greeting[12:], kind)
	copy(greeting[12+xgb.Pad(len(kind)):], g.cookie)
	_, err := g.Conn.Write(greeting)
	return len(message), err
}
