// Package zookeeper opens ZooKeeper sessions that end for good at the first sign of trouble.
package zookeeper

import (
	"net"
	"strings"
)

// Scheme starts an address in the form that Mesos takes.
const Scheme = "zk://"

const defaultPort = "2181"

// Address is an ensemble, and a node in it. It prints without its credentials.
type Address struct {
	// Servers holds host:port.
	Servers []string
	// Path is empty for the root.
	Path string
	// A pointer keeps them out of whatever prints a struct that has an Address.
	credentials *string
}

// Parse takes [zk://][user:password@]host[:port],...[/path] apart. As in Mesos,
// nothing is escaped, so a password ends at the last @.
func Parse(text string) Address {
	var a Address
	text = strings.TrimPrefix(text, Scheme)
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		a.credentials, text = new(text[:at]), text[at+1:]
	}
	servers, path, _ := strings.Cut(text, "/")
	for server := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(servers), ","), ",") {
		server = strings.TrimSpace(server)
		if _, _, err := net.SplitHostPort(server); err != nil {
			server = net.JoinHostPort(strings.Trim(server, "[]"), defaultPort)
		}
		a.Servers = append(a.Servers, server)
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		a.Path += "/" + name
	}
	return a
}

// Below returns the address of a node further down.
func (a Address) Below(names ...string) Address {
	a.Path += "/" + strings.Join(names, "/")
	return a
}

// HasCredentials reports whether sessions authenticate, and keep others out of the nodes that they make.
func (a Address) HasCredentials() bool { return a.credentials != nil }

func (a Address) String() string { return Scheme + strings.Join(a.Servers, ",") + a.Path }
