package loopback

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Ports are chosen below 32768, where the system's ephemeral range begins. An ephemeral port could be given
// to another program while our server is still starting, and its clients would then reach that program.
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
	// The TCP port must stay free, so a UDP port serves as a lock on it that works across processes
	// and users. The UDP port has another number, since the server may listen on UDP as well.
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
