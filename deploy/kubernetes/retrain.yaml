# Retrains one domain each night, and promotes the result if the log shows it to be no worse.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: turnwise-retrain
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 7200
      template:
        metadata:
          labels: { app.kubernetes.io/component: retrain }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: retrain
              image: turnwise
              args: [retrain, --domain=town, --promote, --json]
              env:
                - name: DATABASE_URL
                  valueFrom:
                    secretKeyRef: { name: turnwise, key: database-url }
              resources:
                requests: { cpu: "1", memory: 512Mi }
                limits: { memory: 2Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                # Episodes are spooled here.
                - { name: scratch, mountPath: /tmp }
          volumes:
            - { name: scratch, emptyDir: {} }
