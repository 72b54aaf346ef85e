package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"myriad/internal/zookeeper"
)

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

func isHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || hostName.MatchString(text)
}

func isHostPort(text string) bool {
	name, port, err := net.SplitHostPort(text)
	if err != nil {
		return false
	}
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0 && isHost(name)
}

func host(text string) (string, error) {
	if bare := strings.Trim(text, "[]"); isHost(bare) {
		return bare, nil
	}
	return "", fmt.Errorf("%s is not a host; write a name or an IP address with no port, such as 127.0.0.1", quote(text))
}

// commaList parses each item of "a, b".
func commaList(text string, parseItem parse[string]) ([]string, error) {
	var items []string
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		parsed, err := parseItem(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		items = append(items, parsed)
	}
	return items, nil
}

func masters(text string) ([]string, error) {
	if strings.HasPrefix(text, zookeeper.Scheme) {
		url, err := zooKeepers(text)
		if err == nil && zookeeper.Parse(url).Path == "" {
			err = fmt.Errorf("%s has no path; end it as the masters' --zk does, such as in /mesos", quote(text))
		}
		return []string{url}, err
	}
	if strings.Contains(text, "@") {
		return nil, errors.New("has an @; write host:port alone, and give credentials as mesosAuthenticationPrincipal and mesosAuthenticationSecretFilename")
	}
	return commaList(text, func(item string) (string, error) {
		address := strings.TrimSuffix(strings.TrimPrefix(item, "http://"), "/")
		if !isHostPort(address) {
			return "", fmt.Errorf("%s is not host:port; write it as master.example:5050", quote(item))
		}
		return address, nil
	})
}

var nodePath = regexp.MustCompile(`^(/\.*[^/.\pC][^/\pC]*)*$`)

// zooKeepers checks [zk://][user:password@]host[:port],...[/path].
func zooKeepers(text string) (string, error) {
	address := zookeeper.Parse(text)
	if slices.ContainsFunc(address.Servers, func(server string) bool { return !isHostPort(server) }) {
		return "", errors.New("does not list ZooKeeper servers; write them as zk1.example:2181,zk2.example:2181")
	}
	if !nodePath.MatchString(address.Path) {
		return "", errors.New("has a path that ZooKeeper does not take; write one such as /mesos")
	}
	return text, nil
}

// baseURL turns host:port or a URL into a URL that paths can be added to.
func baseURL(text string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errors.New("has a user or password, which would reach logs and agents; write the address alone")
	}
	if isHostPort(text) {
		return "http://" + text, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsAny(text, "?#") ||
		!isHost(u.Hostname()) || u.Port() != "" && !isHostPort(u.Host) {
		return "", fmt.Errorf("%s is not an address; write host:port, http://host:port or https://host:port", quote(text))
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// rmPage is what a browser's address bar adds to the ResourceManager's URL.
var rmPage = regexp.MustCompile(`^(\w+://[^/]+)(/ws/v1)?/cluster$`)

func resourceManagers(text string) ([]string, error) {
	if strings.Contains(text, "@") { // before a comma can cut a password in two
		_, err := baseURL(text)
		return nil, err
	}
	return commaList(text, func(item string) (string, error) {
		base, err := baseURL(item)
		return rmPage.ReplaceAllString(base, "$1"), err
	})
}

func archiveURI(text string) (string, error) {
	if strings.HasSuffix(text, "/") {
		return "", fmt.Errorf("%s names a folder; name the archive, such as hdfs://namenode.example:8020/dist/hadoop.tar.gz", quote(text))
	}
	return oneLine(text)
}
