"""What GitHub has told of the pull requests that a digest cut. It completes their snippets as they are read."""
