# A small project, as `kustomize build config/manifests` prints one. kubebuilder's dist/install.yaml lacks the last two.
apiVersion: v1
kind: Namespace
metadata:
  name: kiln-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: firings.kiln.corp.example
spec:
  group: kiln.corp.example
  names: { kind: Firing, plural: firings }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                celsius: { type: integer, maximum: 1400 }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: kiln-controller-manager, namespace: kiln-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: kiln-manager-role }
rules:
  - { apiGroups: [kiln.corp.example], resources: [firings], verbs: [get, list, watch, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: kiln-manager-rolebinding }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kiln-manager-role }
subjects:
  - { kind: ServiceAccount, name: kiln-controller-manager, namespace: kiln-system }
---
apiVersion: v1
kind: Service
metadata: { name: kiln-metrics-service, namespace: kiln-system }
spec:
  selector: { app.kubernetes.io/name: kiln }
  ports: [{ name: metrics, port: 8080 }]
---
apiVersion: v1
kind: Service
metadata: { name: kiln-webhook-service, namespace: kiln-system }
spec:
  selector: { app.kubernetes.io/name: kiln }
  ports: [{ port: 443, targetPort: 9443 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: kiln-controller-manager, namespace: kiln-system }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: kiln }
  template:
    metadata:
      labels: { app.kubernetes.io/name: kiln }
    spec:
      serviceAccountName: kiln-controller-manager
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: manager
          image: controller:latest
          args: ['--metrics-bind-address=:8080', --zap-log-level=info]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: webhook-certs, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true }
      volumes:
        - name: webhook-certs
          secret: { secretName: webhook-server-cert }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: kiln-selfsigned-issuer, namespace: kiln-system }
spec: { selfSigned: {} }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: kiln-serving-cert, namespace: kiln-system }
spec:
  secretName: webhook-server-cert
  dnsNames: [kiln-webhook-service.kiln-system.svc]
  issuerRef: { kind: Issuer, name: kiln-selfsigned-issuer }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kiln-validating-webhook-configuration
  annotations: { cert-manager.io/inject-ca-from: kiln-system/kiln-serving-cert }
webhooks:
  - name: vfiring.kiln.corp.example
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: { name: kiln-webhook-service, namespace: kiln-system, path: /validate-firing }
    rules:
      - { apiGroups: [kiln.corp.example], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [firings] }
---
apiVersion: kiln.corp.example/v1
kind: Firing
metadata: { name: bisque }
spec: { celsius: 950 }
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: kiln.v0.0.0
  namespace: placeholder
  annotations: { capabilities: Basic Install }
spec:
  displayName: Kiln
  description: Runs each firing to its schedule.
  provider: { name: Corp }
  minKubeVersion: 1.29.0
  version: 0.0.0
  install: { strategy: '', spec: { deployments: null } }
  installModes:
    - { type: OwnNamespace, supported: false }
    - { type: SingleNamespace, supported: false }
    - { type: MultiNamespace, supported: false }
    - { type: AllNamespaces, supported: true }
