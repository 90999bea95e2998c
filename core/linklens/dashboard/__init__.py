"""What the pages are made of. Streamlit is imported only here and in pages/."""
