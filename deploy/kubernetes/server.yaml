# The replicas, and the Service in front of them. The autoscaler says how many there are.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: turnwise
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/component: server }
  template:
    metadata:
      labels: { app.kubernetes.io/component: server }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      automountServiceAccountToken: false
      # The Service's own variables would be named TURNWISE_*, like settings.
      enableServiceLinks: false
      # The drain, and then 15 s for the requests in hand.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: turnwise, app.kubernetes.io/component: server }
      containers:
        - name: server
          image: turnwise
          args: [serve, --drain=10s, --keys-file=/keys/keys.toml]
          # The public URL, and the secrets of vendors and webhooks. See ../server.env.example.
          envFrom:
            - secretRef: { name: turnwise-env, optional: true }
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: turnwise, key: database-url }
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 120
          # Not /readyz: restarting a replica does not bring its database back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          # Nor here: with the database down the Service would have no pods, and callers would hear no apology.
          # A pod listens only once it has reached the database, and leaves the Service as soon as it is told to stop.
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 2
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # A folder rather than a subPath, so that rotated keys arrive without a restart.
            - { name: keys, mountPath: /keys, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: keys
          secret:
            secretName: turnwise
            items: [{ key: keys.toml, path: keys.toml }]
        - { name: scratch, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: turnwise
spec:
  selector: { app.kubernetes.io/component: server }
  ports:
    - { name: http, port: 80, targetPort: http }
