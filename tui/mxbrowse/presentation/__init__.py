"""What the screen and the exports show alike: a comment's markup, coloured code, the order of replies, and wording."""
