"""Plotly figures and the arrow view. Nothing here needs Streamlit."""
