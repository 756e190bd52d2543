# How many replicas there are, and how many may be away at once.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: turnwise
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: turnwise }
  minReplicas: 2
  # At 12 connections each, these, a surge replica and a retraining fit Postgres's default of 100.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: turnwise
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: server }
