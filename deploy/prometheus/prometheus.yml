# Scrapes the server of compose.yaml. Add an `alerting` section to send the alerts somewhere.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: turnwise
    static_configs:
      - targets: [turnwise:8080]
