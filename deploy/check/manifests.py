"""Checks a folder of manifests against their schemas and each other, and that those checks can fail."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import kubernetes_validate
import yaml

Resource = dict[str, Any]

KUBERNETES = "1.33"
AGONES = yaml.safe_load(Path(__file__).with_name("agones.yaml").read_text())
SIDECAR_PORTS = {8080, 9357, 9358}

# Each edit must be refused, with these words.
PLANTED = [
    ("  type: ClusterIP", "  planted: 1", "'planted' was unexpected"),
    ("  scheduling: Distributed", "  planted: 1", "'planted' was unexpected"),
    ("safe: Always", "planted: 1", "'planted' was unexpected"),
    ("runAsNonRoot: true", "planted: 1", "'planted' was unexpected"),
    ("minCapacity:", "planted:", "'planted' was unexpected"),
    ("protocol: TCPUDP", "protocol: QUIC", "'QUIC' is not one of"),
    ("7654", "8080", "sidecar"),
    ("capacity: ", "capacity: 1", "TICKHOST_CAPACITY"),
    ("targetPort: ", "targetPort: 1", "listener"),
]


def schema_faults(resource: Resource) -> Iterator[str]:
    kind = resource["kind"]
    try:
        if kind in AGONES:
            jsonschema.validate(resource, AGONES[kind])
            # A PodTemplate has just the parts that Kubernetes defines.
            parts = {"template": resource["spec"]["template"]["spec"]["template"]} if kind == "Fleet" else {}
            resource = {"apiVersion": "v1", "kind": "PodTemplate", "metadata": resource["metadata"], **parts}
        kubernetes_validate.validate(resource, KUBERNETES, strict=True)
    except jsonschema.ValidationError as error:
        yield f"{kind}, at {'.'.join(map(str, error.path))}: {error.message}"


def disagreements(resources: list[Resource]) -> Iterator[str]:
    [fleet] = (it for it in resources if it["kind"] == "Fleet")
    [scaler] = (it["spec"] for it in resources if it["kind"] == "FleetAutoscaler")
    server = fleet["spec"]["template"]["spec"]
    pod = server["template"]
    [container] = pod["spec"]["containers"]
    env = {it["name"]: it.get("value") for it in container["env"]}
    players, admin = (int(env[name].rpartition(":")[2]) for name in ["TICKHOST_ADDR", "TICKHOST_ADMIN_ADDR"])

    if {players, admin} & SIDECAR_PORTS:
        yield "a listener has a port of Agones' sidecar"
    if server["ports"][0]["containerPort"] != players:
        yield "the first port isn't that of TICKHOST_ADDR"
    if container["readinessProbe"]["httpGet"]["port"] != admin:
        yield "the readiness probe misses the admin listener"
    if server["counters"]["rooms"]["capacity"] != int(env["TICKHOST_CAPACITY"]):
        yield "the counter's capacity isn't TICKHOST_CAPACITY"
    if pod["spec"]["terminationGracePeriodSeconds"] <= int(env["TICKHOST_DRAIN_TIMEOUT"].removesuffix("s")):
        yield "the grace period ends before TICKHOST_DRAIN_TIMEOUT"
    if (scaler["fleetName"], scaler["policy"]["counter"]["key"]) != (fleet["metadata"]["name"], "rooms"):
        yield "the autoscaler doesn't watch the fleet's rooms"
    for service in (it["spec"] for it in resources if it["kind"] == "Service"):
        allowed = {players, admin} if service["type"] == "ClusterIP" else {players}
        if not service["selector"].items() <= pod["metadata"]["labels"].items():
            yield "a Service doesn't select the hosts"
        if any(port["targetPort"] not in allowed for port in service["ports"]):
            yield "a Service leads to no listener, or exposes the admin API"


def faults(text: str) -> list[str]:
    resources = [it for it in yaml.safe_load_all(text) if it]
    return [fault for it in resources for fault in schema_faults(it)] or list(disagreements(resources))


def main(folder: Path) -> None:
    files = sorted(folder.glob("*.yaml"))
    text = "\n---\n".join(file.read_text() for file in files)
    if found := faults(text):
        sys.exit("\n".join(found))
    for old, new, words in PLANTED:
        if not any(words in fault for fault in faults(text.replace(old, new))):
            sys.exit(f"{new!r} in place of {old!r} wasn't refused with {words!r}")
    print(
        f"{len(files)} files are valid for Kubernetes {KUBERNETES}; {len(PLANTED)} planted faults were refused"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
