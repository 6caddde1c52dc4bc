"""The pages that invite a list of people, and follow them."""
