// Each service of Service.java with a goroutine per connection, obeying the commands of
// ServerControl.java that Linux needs. Arguments: the service, and the service's argument.
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

const (
	requestBytes = 64
	bufferBytes  = 1024
	blockBytes   = 4096
	blocks       = 4096
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	service, argument := os.Args[1], os.Args[2]
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	if service == "TLS" {
		listener = tls.NewListener(listener, identity(argument))
	}
	serve := handler(service, argument)
	go func() {
		for {
			client := must(listener.Accept())
			go func() {
				defer client.Close()
				serve(client)
			}()
		}
	}()
	obey(listener.Addr().(*net.TCPAddr).Port)
}

func identity(folder string) *tls.Config {
	key := must(x509.ParsePKCS8PrivateKey(must(os.ReadFile(filepath.Join(folder, "key.der")))))
	chain := [][]byte{must(os.ReadFile(filepath.Join(folder, "certificate.der")))}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: chain, PrivateKey: key}}}
}

func handler(service, argument string) func(net.Conn) {
	switch service {
	case "ECHO":
		size := must(strconv.Atoi(argument))
		return func(client net.Conn) { forward(client, client, size) }
	case "TLS":
		return func(client net.Conn) { forward(client, client, bufferBytes) }
	case "PROXY":
		return func(client net.Conn) {
			backend := must(net.Dial("tcp", "127.0.0.1:"+argument))
			defer backend.Close()
			go forward(backend, client, bufferBytes)
			forward(client, backend, bufferBytes)
		}
	case "FILE":
		file := must(os.OpenFile(argument, os.O_RDONLY|syscall.O_DIRECT, 0))
		return func(client net.Conn) {
			// A mapping is aligned, as direct I/O demands.
			block := must(syscall.Mmap(-1, 0, blockBytes, syscall.PROT_READ|syscall.PROT_WRITE,
				syscall.MAP_ANON|syscall.MAP_PRIVATE))
			defer syscall.Munmap(block)
			answer(client, func() { readAnyBlock(file, block) })
		}
	case "WORK":
		steps := must(strconv.ParseUint(argument, 10, 64))
		return func(client net.Conn) { answer(client, func() { work(steps) }) }
	}
	panic("no such service: " + service)
}

// Not io.Copy, whose splice costs more than it saves on small messages.
func forward(from, to net.Conn, size int) {
	buffer := make([]byte, size)
	for {
		count, err := from.Read(buffer)
		if err != nil {
			return
		}
		if _, err = to.Write(buffer[:count]); err != nil {
			return
		}
	}
}

func answer(client net.Conn, step func()) {
	request := make([]byte, requestBytes)
	for {
		if _, err := io.ReadFull(client, request); err != nil {
			return
		}
		step()
		if _, err := client.Write(request); err != nil {
			return
		}
	}
}

func readAnyBlock(file *os.File, block []byte) {
	number := rand.Int63n(blocks)
	must(file.ReadAt(block, number*blockBytes))
	if binary.BigEndian.Uint64(block) != uint64(number) {
		panic("a block was read wrongly")
	}
}

func work(steps uint64) {
	state := steps | 1
	for i := uint64(0); i < steps; i++ {
		state ^= state << 13
		state ^= state >> 7
		state ^= state << 17
	}
	if state == 0 {
		panic("xorshift never reaches 0; this check keeps the loop alive")
	}
}

func obey(port int) {
	fmt.Println(port)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		command := lines.Text()
		switch command {
		case "compiler":
			fmt.Println(0)
		case "memory":
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			fmt.Println(memory.HeapAlloc + memory.StackInuse)
		default:
			fmt.Println("unknown command:", command)
		}
	}
}
