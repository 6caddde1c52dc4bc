"""Where uploads are kept: in the data folder, or in an S3-compatible store that several hosts share."""
