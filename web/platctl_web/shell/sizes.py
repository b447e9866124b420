"""How large a request may be. The guard holds these limits, and pages state them."""

MB = 2**20
UPLOAD_MB = 200  # under /uploads
REQUEST_MB = 16  # everywhere else
