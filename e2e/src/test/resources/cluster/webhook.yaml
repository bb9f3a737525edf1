apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: SANDBOX_NAMESPACE }
webhooks:
  - name: mesh.corp.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { url: "https://HOST_ADDRESS/inject", caBundle: AUTHORITY }
    rules: [{ apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE] }]
    namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: SANDBOX_NAMESPACE } }
    objectSelector: { matchExpressions: [{ key: sidecar.istio.io/inject, operator: DoesNotExist }] }
