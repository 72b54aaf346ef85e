import type { ComponentChildren } from "preact";
import type { Elastic, Link, Status } from "./api";
import { count, size } from "./format";

export function Overview({ status }: { status: Status }) {
  const active = status.nodes.filter((node) => node.state === "active");
  const vcores = active.reduce((sum, node) => sum + node.vcores, 0);
  const memMB = active.reduce((sum, node) => sum + node.memMB, 0);
  return (
    <div class="overview">
      <LinkCard id="mesos" name="Mesos" link={status.mesos} />
      <LinkCard id="yarn" name="YARN" link={status.yarn} />
      <LinkCard id="store" name="Store" link={status.store}>
        {status.schedulers && <Schedulers urls={status.schedulers} />}
      </LinkCard>
      <section id="capacity" class="card">
        <h2>Capacity</h2>
        <p class="figure">{size({ vcores, memMB })}</p>
        <p class="quiet">
          on {count(active.length, "active node")}
          {status.otherNodeManagers > 0 &&
            `; YARN also has ${count(status.otherNodeManagers, "other NodeManager")}`}
        </p>
      </section>
      {status.elastic.inUse && <Demand elastic={status.elastic} />}
    </div>
  );
}

function Demand({ elastic }: { elastic: Elastic }) {
  return (
    <section id="demand" class="card">
      <h2>Demand</h2>
      <p class="figure">{count(elastic.pending.count, "pending container")}</p>
      <p class="quiet">Mesos could give {size(elastic.obtainable)} more</p>
      {elastic.reason && <p>{elastic.reason}</p>}
      {elastic.obstacle ? (
        <p>Elastic profiles cannot be used: {elastic.obstacle}</p>
      ) : (
        elastic.unanchored && <p>No anchors: {elastic.unanchored}</p>
      )}
    </section>
  );
}

function Schedulers({ urls: [leader, ...standbys] }: { urls: string[] }) {
  return (
    <p>
      {leader} leads, with {count(standbys.length, "standby")}
    </p>
  );
}

interface LinkCardProps {
  id: string;
  name: string;
  link: Link;
  children?: ComponentChildren;
}

function LinkCard({ id, name, link, children }: LinkCardProps) {
  return (
    <section id={id} class="card">
      <h2>{name}</h2>
      <p class={`figure state ${link.connected ? "good" : "bad"}`}>
        {link.connected ? "Connected" : "Not connected"}
      </p>
      <p class="quiet">{link.address}</p>
      {link.problem && <p>{link.problem}</p>}
      {children}
    </section>
  );
}
