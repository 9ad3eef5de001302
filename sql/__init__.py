"""One SQL file a table, in folders by stage."""
