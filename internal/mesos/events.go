// Package mesos is the part of the Mesos scheduler protocol that Myriad uses,
// as plain values.
package mesos

import (
	"errors"
	"time"

	"myriad/internal/resources"
)

// ErrFailedOver means that another scheduler subscribed with the framework's ID.
// Subscribing again would make the two take turns.
var ErrFailedOver = errors.New("another scheduler has taken over this framework")

// Event is something that happened in Mesos, or to the connection with it.
type Event interface{ mesosEvent() }

// Subscribed starts a subscription. Offers of an earlier one are void.
type Subscribed struct {
	FrameworkID, Master string
	// Region is the master's, if it has one.
	Region string
}

// Disconnected says why there is no subscription. Calls may have been lost.
type Disconnected struct{ Problem string }

// Removed says that the framework and all its tasks are gone for good.
type Removed struct{}

// Offers holds the offers of one allocation round.
type Offers []Offer

// Offer is what one agent has free.
type Offer struct {
	ID, AgentID string
	Site
	Resources resources.Resources
	// ExecutorIDs names the framework's executors that live on the agent.
	ExecutorIDs []string
	// Maintenance is the agent's next planned absence, if it has one.
	Maintenance *Window
}

// InverseOffers asks the framework to leave agents before their maintenance.
type InverseOffers []InverseOffer

// InverseOffer stands until it is answered or rescinded.
type InverseOffer struct {
	ID, AgentID string
	Maintenance Window
}

// InverseOfferRescinded says that the schedule has changed.
type InverseOfferRescinded struct{ ID string }

// Window is a stretch of time. With a zero End it has no end.
type Window struct{ Start, End time.Time }

// Site is what constraints know of an agent.
type Site struct {
	Host       string      `json:"host,omitempty"`
	Attributes []Attribute `json:"attributes,omitempty"`
	Region     string      `json:"region,omitempty"`
	Zone       string      `json:"zone,omitempty"`
}

// Attribute is an attribute of an agent.
type Attribute struct {
	Name string `json:"name"`
	// Value is the whole of it as an operator writes it: r1, 2.5, [1-3,7-7] or {a,b}.
	Value  string           `json:"value"`
	Scalar bool             `json:"scalar,omitempty"`
	Ranges resources.Ranges `json:"ranges,omitempty"`
	Set    []string         `json:"set,omitempty"`
}

// OperationStatus is the outcome of an Operation that had an ID.
type OperationStatus struct {
	ID, AgentID string
	State       OperationState
	Message     string
	// UUID is set if Mesos repeats the status until it is acknowledged.
	UUID []byte
}

// OperationState is Mesos's name for a state.
type OperationState string

// The states that Myriad tells apart.
const (
	OperationFinished       OperationState = "OPERATION_FINISHED"
	OperationUnknown        OperationState = "OPERATION_UNKNOWN"
	OperationGoneByOperator OperationState = "OPERATION_GONE_BY_OPERATOR"
)

// Void reports whether the operation has had no effect that is left, and will have none.
func (s OperationState) Void() bool {
	switch s {
	case OperationFinished, "OPERATION_PENDING", "OPERATION_RECOVERING", "OPERATION_UNREACHABLE":
		return false
	default:
		return true
	}
}

// Status is a task's state as Mesos reports it.
type Status struct {
	TaskID, AgentID, ExecutorID string
	State                       TaskState
	// Reason is Mesos's constant, such as REASON_AGENT_DRAINING; Message is free text.
	Reason, Message string
	Data            []byte
	// Unhealthy is the executor's verdict, which reconciliation repeats.
	Unhealthy bool
	// UUID is set if Mesos repeats the status until it is acknowledged.
	UUID []byte
}

// Message is data to or from an executor. Mesos does not promise to deliver it.
type Message struct {
	AgentID, ExecutorID string
	Data                []byte
}

func (Subscribed) mesosEvent()            {}
func (Disconnected) mesosEvent()          {}
func (Removed) mesosEvent()               {}
func (Offers) mesosEvent()                {}
func (InverseOffers) mesosEvent()         {}
func (InverseOfferRescinded) mesosEvent() {}
func (Status) mesosEvent()                {}
func (OperationStatus) mesosEvent()       {}
func (Message) mesosEvent()               {}

// The marks of statuses that follow a DRAIN_AGENT, and of those that answer a Reconcile.
const (
	ReasonAgentDraining  = "REASON_AGENT_DRAINING"
	ReasonReconciliation = "REASON_RECONCILIATION"
)

// TaskState is Mesos's name for a state.
type TaskState string

// The states that Myriad tells apart.
const (
	TaskStaging        TaskState = "TASK_STAGING"
	TaskStarting       TaskState = "TASK_STARTING"
	TaskRunning        TaskState = "TASK_RUNNING"
	TaskKilling        TaskState = "TASK_KILLING"
	TaskUnreachable    TaskState = "TASK_UNREACHABLE"
	TaskLost           TaskState = "TASK_LOST"
	TaskUnknown        TaskState = "TASK_UNKNOWN"
	TaskGoneByOperator TaskState = "TASK_GONE_BY_OPERATOR"
	TaskFinished       TaskState = "TASK_FINISHED"
	TaskFailed         TaskState = "TASK_FAILED"
	TaskKilled         TaskState = "TASK_KILLED"
	TaskError          TaskState = "TASK_ERROR"
)

// Over reports whether Mesos holds nothing for the task any more. That includes
// TASK_UNKNOWN and TASK_LOST, from which a task can still come back.
func (s TaskState) Over() bool {
	switch s {
	case TaskStaging, TaskStarting, TaskRunning, TaskKilling, TaskUnreachable:
		return false
	default:
		return true
	}
}

// AgentMissing reports whether Mesos gave the task up with its agent, where it may still run.
func (s TaskState) AgentMissing() bool { return s == TaskLost || s == TaskUnknown }
