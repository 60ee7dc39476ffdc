"""What is on the screen. A widget is told what to show, and answers by posting a message upward."""
