apiVersion: v2
name: postern-gateway
description: The Postern cloud gateway, which queues review jobs and hands them to runners.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
