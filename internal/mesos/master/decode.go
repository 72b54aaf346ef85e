package master

import (
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/mesos/mesos-go/api/v1/lib"
	"github.com/mesos/mesos-go/api/v1/lib/scheduler"

	"myriad/internal/mesos"
	"myriad/internal/mesos/wire"
)

// Decode returns nil for an event that needs no answer. A rescinded offer is
// one: no offer is held, and a launch on a void one ends as TASK_DROPPED.
func Decode(event *scheduler.Event) mesos.Event {
	switch {
	case event.Offers != nil:
		return DecodeOffers(event.Offers.Offers)
	case event.InverseOffers != nil:
		var offers mesos.InverseOffers
		for _, offer := range event.InverseOffers.InverseOffers {
			offers = append(offers, mesos.InverseOffer{
				ID: offer.OfferID.Value, AgentID: offer.AgentID.GetValue(), Maintenance: decodeWindow(&offer.Unavailability),
			})
		}
		return offers
	case event.RescindInverseOffer != nil:
		return mesos.InverseOfferRescinded{ID: event.RescindInverseOffer.InverseOfferID.Value}
	case event.Update != nil:
		return decodeStatus(&event.Update.Status)
	case event.UpdateOperationStatus != nil:
		status := &event.UpdateOperationStatus.Status
		return mesos.OperationStatus{
			ID: status.OperationID.GetValue(), AgentID: status.AgentID.GetValue(),
			State: mesos.OperationState(status.State.String()), Message: status.GetMessage(), UUID: status.UUID.GetValue(),
		}
	case event.Message != nil:
		message := event.Message
		return mesos.Message{AgentID: message.AgentID.Value, ExecutorID: message.ExecutorID.Value, Data: message.Data}
	default:
		return nil
	}
}

// DecodeOffers returns the offers of one event.
func DecodeOffers(event []pb.Offer) mesos.Offers {
	offers := make(mesos.Offers, len(event))
	for i := range offers {
		offers[i] = decodeOffer(&event[i])
	}
	return offers
}

func decodeOffer(offer *pb.Offer) mesos.Offer {
	decoded := mesos.Offer{
		ID: offer.ID.Value, AgentID: offer.AgentID.Value, Host: offer.Hostname,
		Resources: wire.DecodeResources(offer.Resources),
	}
	decoded.Region, decoded.Zone = decodeDomain(offer.Domain)
	for i := range offer.Attributes {
		decoded.Attributes = append(decoded.Attributes, decodeAttribute(&offer.Attributes[i]))
	}
	for _, id := range offer.ExecutorIDs {
		decoded.ExecutorIDs = append(decoded.ExecutorIDs, id.Value)
	}
	if offer.Unavailability != nil {
		decoded.Maintenance = new(decodeWindow(offer.Unavailability))
	}
	return decoded
}

func decodeDomain(domain *pb.DomainInfo) (region, zone string) {
	if fault := domain.GetFaultDomain(); fault != nil {
		return fault.Region.Name, fault.Zone.Name
	}
	return "", ""
}

func decodeAttribute(attribute *pb.Attribute) mesos.Attribute {
	decoded := mesos.Attribute{Name: attribute.Name, Value: attribute.Text.GetValue()}
	switch {
	case attribute.Scalar != nil:
		decoded.Value, decoded.Scalar = strconv.FormatFloat(attribute.Scalar.Value, 'f', -1, 64), true
	case attribute.Ranges != nil:
		decoded.Ranges = wire.DecodeRanges(attribute.Ranges)
		decoded.Value = strings.ReplaceAll(decoded.Ranges.String(), " ", "")
	case attribute.Set != nil:
		decoded.Set = slices.Sorted(slices.Values(attribute.Set.Item))
		decoded.Value = "{" + strings.Join(decoded.Set, ",") + "}"
	}
	return decoded
}

func decodeWindow(unavailability *pb.Unavailability) mesos.Window {
	window := mesos.Window{Start: time.Unix(0, unavailability.Start.Nanoseconds)}
	if unavailability.Duration != nil {
		window.End = window.Start.Add(time.Duration(unavailability.Duration.Nanoseconds))
	}
	return window
}

func decodeStatus(status *pb.TaskStatus) mesos.Status {
	decoded := mesos.Status{
		TaskID:     status.TaskID.Value,
		AgentID:    status.GetAgentID().GetValue(),
		ExecutorID: status.GetExecutorID().GetValue(),
		State:      mesos.TaskState(status.GetState().String()),
		Message:    status.GetMessage(),
		Data:       status.Data,
		UUID:       status.UUID,
		Unhealthy:  status.Healthy != nil && !*status.Healthy,
	}
	if status.Reason != nil {
		decoded.Reason = status.Reason.String()
	}
	return decoded
}
