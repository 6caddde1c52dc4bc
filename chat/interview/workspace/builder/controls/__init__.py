"""The controls that edit an item's fields, which are found from its class."""
