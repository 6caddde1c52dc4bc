"""`/metrics`, for Prometheus. Each figure is read from Postgres, so any process answers for all."""
