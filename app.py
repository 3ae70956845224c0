"""PPC Explorer. Start it with `python run.py` or `streamlit run app.py`."""

from pages.shared.navigation import navigate

navigate()
