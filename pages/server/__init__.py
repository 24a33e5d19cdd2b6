"""What the web server keeps and serves beside Streamlit: uploads, tabs, routes and the address."""
