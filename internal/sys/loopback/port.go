package loopback

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Systems give out ports from 32768 upwards to programs that ask for any port. One of those
// could be given out again while the server that is to listen on it is still starting, and
// that server's clients would then reach a stranger.
const firstPort, ports = 20000, 10000

// A Port is a free TCP port on 127.0.0.1, which is kept for another program to listen on.
type Port struct {
	Number string
	claim  net.PacketConn
}

// TakePort returns a port that no process of Proctor takes again until it is released.
func TakePort() (p Port, err error) {
	for range 200 {
		if p, err = takePort(firstPort + rand.IntN(ports)); err == nil {
			return p, nil
		}
	}
	return p, fmt.Errorf("found no free port from %d to %d: %w", firstPort, firstPort+ports-1, err)
}

func takePort(number int) (Port, error) {
	// The port itself must stay free, so a UDP port stands for it. That works as a lock which all
	// users' processes share. Its number differs, since a server may listen on UDP as well.
	claim, err := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", number+2*ports))
	if err != nil {
		return Port{}, err
	}
	trial, err := (&net.ListenConfig{Control: refuseRecentlyUsed}).Listen(context.Background(), "tcp", fmt.Sprint("127.0.0.1:", number))
	if err != nil {
		claim.Close()
		return Port{}, err
	}
	trial.Close()
	return Port{strconv.Itoa(number), claim}, nil
}

// Release lets others take the port.
func (p Port) Release() { p.claim.Close() }
