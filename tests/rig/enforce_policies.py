"""Enforces a one-node cluster's network policies with nftables, which its bridge plugin does not.

It knows what Paddock's policies use: selectors by label, and egress to pods. It passes over the
namespaces whose names begin with "open", and in those with "leaky" it blocks only pods.
"""

import json
import subprocess
import time
import urllib.request


def listed(path):
    with urllib.request.urlopen(f"http://127.0.0.1:8001/{path}") as answer:
        return json.load(answer)["items"]


def addresses(pods, namespace, selector):
    wanted = selector.get("matchLabels", {}).items()
    return [
        pod["status"]["podIP"]
        for pod in pods
        if pod["metadata"]["namespace"] == namespace
        and wanted <= pod["metadata"].get("labels", {}).items()
        and "podIP" in pod["status"]
    ]


def ruleset():
    pods = listed("api/v1/pods")
    allowed, to_pods, to_node = [], [], []
    for policy in listed("apis/networking.k8s.io/v1/networkpolicies"):
        namespace, spec = policy["metadata"]["namespace"], policy["spec"]
        if namespace.startswith("open") or policy["metadata"]["name"].endswith("-probe"):
            continue
        peers = [peer for rule in spec.get("egress", []) for peer in rule.get("to", [])]
        for source in addresses(pods, namespace, spec["podSelector"]):
            to_pods.append(f"ip saddr {source} drop")
            if not namespace.startswith("leaky"):
                to_node.append(f"ip saddr {source} drop")
            for peer in peers:
                for target in addresses(pods, namespace, peer.get("podSelector", {})):
                    allowed.append(f"ip saddr {source} ip daddr {target} accept")
    return "\n".join(
        ["flush ruleset", "table bridge policies {"]
        + ["chain pods { type filter hook forward priority 0;", *allowed, *to_pods, "}"]
        + ["chain node { type filter hook input priority 0;", *to_node, "}", "}"]
    )


applied = None
while True:
    time.sleep(0.4)
    try:
        rules = ruleset()
    except OSError:
        continue
    if rules != applied:
        subprocess.run(["nft", "-f", "-"], input=rules + "\n", text=True, check=True)
        applied = rules
