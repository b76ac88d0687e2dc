"""The server and the watcher behind `fitbook serve`."""
