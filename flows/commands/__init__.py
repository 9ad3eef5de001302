"""The commands. Each imports its flow only when it is called, so --help is instant."""
