package loopback

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"testing"
	"time"
)

func taken(t *testing.T) (Port, int) {
	t.Helper()
	p, err := TakePort()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Release)
	number, _ := strconv.Atoi(p.Number)
	return p, number
}

func TestATakenPortGoesToNobodyElse(t *testing.T) {
	_, number := taken(t)
	if _, err := takePort(number); err == nil {
		t.Error("it was taken twice")
	}
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	var first, last int
	if _, err := fmt.Sscan(string(text), &first, &last); err != nil || first < 32768 {
		t.Skipf("this system has an unusual range of ports: %s", text)
	}
	if number >= first {
		t.Errorf("the system may give out %d", number)
	}
}

func TestAPortThatIsOrJustWasInUseIsNotTaken(t *testing.T) {
	p, number := taken(t)
	listener, err := net.Listen("tcp", "127.0.0.1:"+p.Number)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	p.Release()
	if _, err := takePort(number); err == nil {
		t.Fatal("it was taken while a server listened")
	}

	// The side that closes first remembers the connection for a minute.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	deadline := time.Now().Add(time.Minute)
	_, _ = listener.(*net.TCPListener).SetDeadline(deadline), client.SetDeadline(deadline)
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	server.Close()
	_, _ = io.ReadAll(client)
	client.Close()
	listener.Close()
	if _, err := takePort(number); err == nil {
		t.Error("it was taken just after a connection")
	}
}
