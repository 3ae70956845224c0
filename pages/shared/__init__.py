"""What the pages share: navigation, state, controls and views."""
