package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"myriad/scheduler/config"
)

// advertiseURL returns the base URL at which agents reach this scheduler.
func advertiseURL(cfg *config.Config, masters []string, port int) (string, error) {
	if cfg.AdvertiseURL != "" {
		return strings.TrimSuffix(cfg.AdvertiseURL, "/"), nil
	}
	host := cfg.APIHost
	if host == "" || net.ParseIP(host).IsUnspecified() {
		var err error
		if host, err = hostTowards(masters); err != nil {
			return "", fmt.Errorf("find the address at which agents reach this host: %w; set advertiseUrl", err)
		}
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(port)), nil
}

// hostTowards asks the kernel which of our addresses leads to a master, or to their ZooKeeper. No packet is sent.
func hostTowards(masters []string) (string, error) {
	var errs []error
	for _, master := range masters {
		route, err := net.Dial("udp", master)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		local := route.LocalAddr().(*net.UDPAddr).IP
		route.Close()
		// The master runs here, but the agents need not.
		if local.IsLoopback() {
			return os.Hostname()
		}
		return local.String(), nil
	}
	return "", errors.Join(errs...)
}
