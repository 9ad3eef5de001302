"""One module per command. Each imports its flow only when it is called, so --help is instant."""
