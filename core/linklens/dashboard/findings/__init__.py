"""The views of the Findings page. Each reads stored results, and offers a job for what is not stored."""
