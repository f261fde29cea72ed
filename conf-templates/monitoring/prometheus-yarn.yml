# Merge into prometheus.yml, with these files beside it.
rule_files: [alerts.yml]
scrape_configs:
  # Drivers, through YARN's proxy. yarn-targets writes the file.
  - job_name: spark
    file_sd_configs: [{files: [spark-on-yarn.json]}]
  # Each NodeManager, where its shuffle service has metricsPort=7340.
  - job_name: spark-shuffle
    static_configs: [{targets: ['localhost:7340']}]
