{{- range $index := until (int .Values.count) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{{ $index }}
  namespace: bench
  labels:
    app: app-{{ $index }}
spec:
  replicas: {{ $.Values.replicas }}
  selector:
    matchLabels:
      app: app-{{ $index }}
  template:
    metadata:
      labels:
        app: app-{{ $index }}
    spec:
      containers:
        - name: main
          image: {{ $.Values.registry }}/app-{{ mod $index 50 }}:{{ $.Values.tag }}
          args:
            - --port=8080
            - --shard={{ $index }}
          env:
            - name: APP_NAME
              value: app-{{ $index }}
            - name: LOG_LEVEL
              value: {{ $.Values.logLevel | quote }}
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: {{ $.Values.resources.requests.cpu }}
              memory: {{ $.Values.resources.requests.memory }}
            limits:
              memory: {{ $.Values.resources.limits.memory }}
{{- end }}
