"""The Streamlit dashboard. `launch.serve` starts it, and `main.main` draws each page."""
