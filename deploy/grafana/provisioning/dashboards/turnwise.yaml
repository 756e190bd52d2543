# Where compose.yaml mounts the dashboard.
apiVersion: 1
providers:
  - name: Turnwise
    type: file
    options: { path: /etc/grafana/dashboards }
