"""Speed and accuracy beside the peers. Each module with a `main` is one benchmark."""
