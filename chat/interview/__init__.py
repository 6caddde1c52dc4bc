"""The interview: journeys, their questions, and the agent that collects the answers."""
