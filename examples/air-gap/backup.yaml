apiVersion: v1
kind: ConfigMap
metadata:
  name: backup
  namespace: search
data:
  settings.yaml: |
    # Started once for each volume.
    snapshotter:
      image: depot.example/vendor/snapshotter:3.1.0
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: search
spec:
  schedule: '10 3 * * *'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: backup
              image: depot.example/vendor/backup:3.1.0
              args:
                - --uploader-image=depot.example/vendor/uploader:3.1.0
              volumeMounts:
                - name: settings
                  mountPath: /etc/backup
          volumes:
            - name: settings
              configMap:
                name: backup
