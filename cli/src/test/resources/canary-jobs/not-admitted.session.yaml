session: {}
