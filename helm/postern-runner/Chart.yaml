apiVersion: v2
name: postern-runner
description: The Postern runner, which dials out to a gateway and reviews each job in a pod of its own.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
