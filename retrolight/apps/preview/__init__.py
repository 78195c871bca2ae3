"""`retrolight preview`: the editor's window, and pictures of lit art without one."""
