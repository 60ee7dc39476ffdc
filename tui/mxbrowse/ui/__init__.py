"""The app. Each layer imports only the later ones: app, home, actions, widgets, render."""
