package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"myriad/webapp/api"
)

// flexFlags are those of flexup and flexdown.
type flexFlags struct {
	followFlags
	waitFlags
	constraints []string
	strategy    string
}

// flexDirection is what sets flexup and flexdown apart.
type flexDirection struct {
	call func(*api.Client, context.Context, api.FlexRequest) (*api.FlexResponse, error)
	verb string
	goal goal
}

func flexUpCommand() *cobra.Command {
	var flags flexFlags
	cmd := &cobra.Command{
		Use:   "flexup PROFILE [N]",
		Short: "Add N nodes of a profile, or one, and wait until they are active in YARN",
		Example: "  myriad flexup medium 2\n  myriad flexup small --constraint 'hostname LIKE rack1-.*'\n" +
			"  myriad flexup medium 6 --constraint '@zone GROUP_BY 3' --constraint 'rack MAX_PER 2'",
	}
	cmd.Flags().StringVar(&flags.strategy, "strategy", "", "which agents to take, by `NAME`: pack for those with the least room that fit,\nspread for those with the most (default the profile's)")
	return flags.bindFlex(cmd, flexDirection{call: (*api.Client).FlexUp, verb: "Adding", goal: untilActive})
}

func flexDownCommand() *cobra.Command {
	var flags flexFlags
	cmd := &cobra.Command{
		Use:     "flexdown PROFILE [N]",
		Short:   "Remove N nodes of a profile, or one, and wait until they are gone",
		Example: "  myriad flexdown medium 2 --timeout 10m",
	}
	flags.register(cmd)
	return flags.bindFlex(cmd, flexDirection{call: (*api.Client).FlexDown, verb: "Removing", goal: untilGone})
}

func (f *flexFlags) bindFlex(cmd *cobra.Command, direction flexDirection) *cobra.Command {
	// An array and not a slice flag, which would split a pattern at its commas.
	cmd.Flags().StringArrayVar(&f.constraints, "constraint", nil,
		"only where `'KEY OPERATOR [VALUE]'` holds; repeatable. KEY is hostname, @region, @zone or an attribute;\n"+
			"OPERATOR is LIKE, UNLIKE, IS, UNIQUE, CLUSTER, GROUP_BY or MAX_PER")
	return f.bind(cmd, func(cmd *cobra.Command, client *api.Client, args []string) error {
		request, err := f.request(cmd, args)
		if err != nil {
			return err
		}
		response, err := direction.call(client, cmd.Context(), request)
		if mayHaveArrived(err) {
			return fmt.Errorf("%w. The request may have arrived, so look at `myriad status` before you repeat it", err)
		}
		if err != nil {
			return err
		}
		if response.Warning != "" {
			sayf(cmd.ErrOrStderr(), "Warning: %s", response.Warning)
		}
		if len(response.Nodes) > 0 {
			sayf(f.messages(cmd), "%s %s.", direction.verb, counted(len(response.Nodes), request.Profile+" node"))
		}
		return f.finish(cmd, client, response, direction.goal)
	})
}

func (f *flexFlags) request(cmd *cobra.Command, args []string) (api.FlexRequest, error) {
	if len(args) < 1 || len(args) > 2 {
		return api.FlexRequest{}, fmt.Errorf("%s takes a profile and a number of nodes, as in `%s small 2`; `myriad status` lists the profiles",
			cmd.Name(), cmd.CommandPath())
	}
	wait, err := f.wait(cmd)
	if err != nil {
		return api.FlexRequest{}, err
	}
	request := api.FlexRequest{Profile: args[0], Instances: 1, Constraints: f.constraints, Strategy: f.strategy, Wait: wait}
	if len(args) == 2 {
		n, err := strconv.Atoi(args[1])
		if err != nil || n < 1 {
			return api.FlexRequest{}, fmt.Errorf("%q is not a number of nodes; give a whole number, 1 or more", args[1])
		}
		request.Instances = n
	}
	return request, nil
}

// mayHaveArrived tells a request whose answer was lost from one that was
// refused or never sent.
func mayHaveArrived(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return false
	}
	// The scheduler's own answer says which it is.
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Explained {
		return false
	}
	return errors.Is(err, api.ErrUnavailable) || errors.Is(err, context.Canceled)
}
